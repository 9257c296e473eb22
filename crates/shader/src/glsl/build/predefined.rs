//! The variables that a shader may use without declaring them. Each is declared on its first use, from
//! the GLSL below, so a shader's inputs, uniforms and results are only those that it mentions.

use naga::{BuiltIn, Literal, ShaderStage};
use regscope_ir::Result;

use super::{Builder, Value};
use crate::glsl::parse;
use crate::glsl::syntax::Item;
use crate::glsl::token::{Kind, Token, tokenize};

/// What comes before the names, and the names.
type Declarations = &'static [(&'static str, &'static str)];

const VERTEX: Declarations = &[
    (
        "in int",
        "gl_VertexID gl_InstanceID gl_VertexIndex gl_InstanceIndex gl_BaseVertex gl_BaseInstance gl_DrawID",
    ),
    ("in vec4", "gl_Vertex gl_Color gl_SecondaryColor"),
    ("in vec4", "gl_MultiTexCoord0 gl_MultiTexCoord1 gl_MultiTexCoord2 gl_MultiTexCoord3"),
    ("in vec4", "gl_MultiTexCoord4 gl_MultiTexCoord5 gl_MultiTexCoord6 gl_MultiTexCoord7"),
    ("in vec3", "gl_Normal"),
    ("in float", "gl_FogCoord"),
    (
        "out vec4",
        "gl_Position gl_ClipVertex gl_FrontColor gl_BackColor gl_FrontSecondaryColor gl_BackSecondaryColor",
    ),
    ("out float", "gl_PointSize gl_FogFragCoord"),
    ("out vec4[]", "gl_TexCoord"),
    ("out float[]", "gl_ClipDistance gl_CullDistance"),
];

const FRAGMENT: Declarations = &[
    ("in vec4", "gl_FragCoord gl_Color gl_SecondaryColor"),
    ("in vec2", "gl_PointCoord gl_SamplePosition"),
    ("in float", "gl_FogFragCoord"),
    ("in bool", "gl_FrontFacing gl_HelperInvocation"),
    ("in int", "gl_PrimitiveID gl_SampleID gl_Layer gl_ViewportIndex"),
    ("in vec4[]", "gl_TexCoord"),
    ("in float[]", "gl_ClipDistance gl_CullDistance"),
    ("in int[1]", "gl_SampleMaskIn"),
    ("out vec4", "gl_FragColor"),
    ("out vec4[]", "gl_FragData"),
    ("out float", "gl_FragDepth gl_FragDepthEXT"),
    ("out int[1]", "gl_SampleMask"),
];

const COMPUTE: Declarations = &[
    ("in uvec3", "gl_GlobalInvocationID gl_LocalInvocationID gl_WorkGroupID gl_NumWorkGroups"),
    ("in uint", "gl_LocalInvocationIndex"),
];

/// The state of the fixed-function pipeline.
const ALL_STAGES: Declarations = &[
    ("uniform mat4", "gl_ModelViewMatrix gl_ProjectionMatrix gl_ModelViewProjectionMatrix"),
    (
        "uniform mat4",
        "gl_ModelViewMatrixInverse gl_ProjectionMatrixInverse gl_ModelViewProjectionMatrixInverse",
    ),
    (
        "uniform mat4",
        "gl_ModelViewMatrixTranspose gl_ProjectionMatrixTranspose gl_ModelViewProjectionMatrixTranspose",
    ),
    ("uniform mat4", "gl_ModelViewMatrixInverseTranspose gl_ProjectionMatrixInverseTranspose"),
    ("uniform mat4[8]", "gl_TextureMatrix gl_TextureMatrixInverse gl_TextureMatrixTranspose"),
    ("uniform mat3", "gl_NormalMatrix"),
    ("uniform float", "gl_NormalScale"),
    (
        "uniform vec4[8]",
        "gl_ClipPlane gl_TextureEnvColor gl_EyePlaneS gl_EyePlaneT gl_EyePlaneR gl_EyePlaneQ",
    ),
    ("uniform vec4[8]", "gl_ObjectPlaneS gl_ObjectPlaneT gl_ObjectPlaneR gl_ObjectPlaneQ"),
    ("uniform gl_DepthRangeParameters", "gl_DepthRange"),
    ("uniform gl_FogParameters", "gl_Fog"),
    ("uniform gl_MaterialParameters", "gl_FrontMaterial gl_BackMaterial"),
    ("uniform gl_LightModelParameters", "gl_LightModel"),
    ("uniform gl_LightModelProducts", "gl_FrontLightModelProduct gl_BackLightModelProduct"),
    ("uniform gl_LightProducts[8]", "gl_FrontLightProduct gl_BackLightProduct"),
    ("uniform gl_LightSourceParameters[8]", "gl_LightSource"),
];

/// The members of each structure, and its name.
const STRUCTURES: Declarations = &[
    ("float near, far, diff;", "gl_DepthRangeParameters"),
    ("vec4 color; float density, start, end, scale;", "gl_FogParameters"),
    ("vec4 emission, ambient, diffuse, specular; float shininess;", "gl_MaterialParameters"),
    ("vec4 ambient;", "gl_LightModelParameters"),
    ("vec4 sceneColor;", "gl_LightModelProducts"),
    ("vec4 ambient, diffuse, specular;", "gl_LightProducts"),
    (
        "vec4 ambient, diffuse, specular, position, halfVector; vec3 spotDirection; \
         float spotExponent, spotCutoff, spotCosCutoff; \
         float constantAttenuation, linearAttenuation, quadraticAttenuation;",
        "gl_LightSourceParameters",
    ),
];

const SHADERTOY: Declarations = &[
    ("uniform vec3", "iResolution"),
    ("uniform float", "iTime iGlobalTime iTimeDelta iFrameRate iSampleRate"),
    ("uniform int", "iFrame"),
    ("uniform vec4", "iMouse iDate"),
    ("uniform float[4]", "iChannelTime"),
    ("uniform vec3[4]", "iChannelResolution"),
];

/// Implementation limits, about as low as OpenGL 4 allows.
const LIMITS: [(i32, &str); 9] = [
    (-8, "gl_MinProgramTexelOffset"),
    (7, "gl_MaxProgramTexelOffset"),
    (
        8,
        "gl_MaxLights gl_MaxClipPlanes gl_MaxClipDistances gl_MaxCullDistances gl_MaxTextureUnits \
         gl_MaxTextureCoords gl_MaxDrawBuffers gl_MaxImageUnits",
    ),
    (
        16,
        "gl_MaxVertexAttribs gl_MaxTextureImageUnits gl_MaxVertexTextureImageUnits gl_MaxVaryingVectors \
         gl_MaxVertexOutputVectors gl_MaxFragmentInputVectors",
    ),
    (64, "gl_MaxVaryingFloats gl_MaxVaryingComponents gl_MaxVertexOutputComponents"),
    (96, "gl_MaxCombinedTextureImageUnits"),
    (128, "gl_MaxFragmentInputComponents"),
    (256, "gl_MaxVertexUniformVectors gl_MaxFragmentUniformVectors"),
    (1024, "gl_MaxVertexUniformComponents gl_MaxFragmentUniformComponents"),
];

const STAGES: [(ShaderStage, Declarations); 3] =
    [(ShaderStage::Vertex, VERTEX), (ShaderStage::Fragment, FRAGMENT), (ShaderStage::Compute, COMPUTE)];

fn find<T: Copy>(table: &[(T, &str)], name: &str) -> Option<T> {
    table.iter().find(|(_, names)| names.split(' ').any(|known| known == name)).map(|entry| entry.0)
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    [VERTEX, FRAGMENT, COMPUTE, ALL_STAGES].into_iter().flatten().flat_map(|(_, names)| names.split(' '))
}

pub fn is_built_in(name: &str) -> bool {
    name.starts_with("gl_") && names().any(|known| known == name)
}

pub fn only_stage_with(name: &str) -> Option<ShaderStage> {
    let mut stages = STAGES.into_iter().filter(|(_, table)| find(table, name).is_some());
    stages.next().filter(|_| stages.next().is_none()).map(|(stage, _)| stage)
}

/// What the machine supplies or takes. The other built-in variables are ordinary inputs and results.
pub fn meaning(name: &str) -> Option<BuiltIn> {
    Some(match name {
        "gl_Position" | "gl_FragCoord" => BuiltIn::Position { invariant: false },
        "gl_VertexID" | "gl_VertexIndex" => BuiltIn::VertexIndex,
        "gl_InstanceID" | "gl_InstanceIndex" => BuiltIn::InstanceIndex,
        "gl_PointSize" => BuiltIn::PointSize,
        "gl_PointCoord" => BuiltIn::PointCoord,
        "gl_FrontFacing" => BuiltIn::FrontFacing,
        "gl_PrimitiveID" => BuiltIn::PrimitiveIndex,
        "gl_SampleID" => BuiltIn::SampleIndex,
        "gl_SampleMask" | "gl_SampleMaskIn" => BuiltIn::SampleMask,
        "gl_FragDepth" | "gl_FragDepthEXT" => BuiltIn::FragDepth,
        "gl_GlobalInvocationID" => BuiltIn::GlobalInvocationId,
        "gl_LocalInvocationID" => BuiltIn::LocalInvocationId,
        "gl_LocalInvocationIndex" => BuiltIn::LocalInvocationIndex,
        "gl_WorkGroupID" => BuiltIn::WorkGroupId,
        "gl_NumWorkGroups" => BuiltIn::NumWorkGroups,
        _ => return None,
    })
}

impl Builder {
    pub(super) fn built_in_value(&mut self, name: &str) -> Result<Value> {
        let operand = self.named(&Token::new(Kind::Word, name, self.span))?;
        self.load(operand)
    }

    /// Declares `name` in the global scope, if it is built in and this is its first use.
    pub(super) fn predefine(&mut self, name: &Token) -> Result<()> {
        if self.symbol(&name.text).is_some() {
            return Ok(());
        }
        let inner_scopes = self.scopes.split_off(1);
        let result = self.at(name.span, |builder| builder.declare_built_in(name));
        self.scopes.extend(inner_scopes);
        result
    }

    fn declare_built_in(&mut self, name: &Token) -> Result<()> {
        if let Some(symbol) = self.built_in_constant(&name.text).and_then(|value| self.constant(name, &value))
        {
            return self.declare(name, symbol);
        }
        let own = STAGES.into_iter().filter(|(stage, _)| *stage == self.stage).map(|(_, table)| table);
        let mut tables = own.chain([ALL_STAGES]).chain(self.channels.map(|_| SHADERTOY));
        let channel = || Some(format!("uniform {} {name};", self.channels?.type_of(&name.text)?));
        let variable = tables
            .find_map(|table| find(table, &name.text))
            .map(|head| format!("{head} {name};"))
            .or_else(channel);
        let structure =
            || find(STRUCTURES, &name.text).map(|members| format!("struct {name} {{ {members} }};"));
        let Some(text) = variable.or_else(structure) else {
            return if is_built_in(&name.text) { self.refuse_in_this_stage(&name.text) } else { Ok(()) };
        };
        let mut tokens = tokenize(&text)?;
        tokens.push(Token::new(Kind::End, "", name.span));
        tokens.iter_mut().for_each(|token| token.span = name.span);
        for item in parse::shader(&tokens)? {
            if let Item::Declaration(declaration) = item {
                self.globals_as(self.storage(&declaration.qualifiers), &declaration, |_| false)?;
            }
        }
        Ok(())
    }

    fn built_in_constant(&mut self, name: &str) -> Option<Value> {
        if name == "gl_WorkGroupSize" && self.stage == ShaderStage::Compute {
            let sizes = self.workgroup_size().map(|size| self.literal(Literal::U32(size)));
            return Some(self.vector(&sizes));
        }
        find(&LIMITS, name).map(|limit| self.literal(Literal::I32(limit)))
    }
}
