// For Unity. Put a material with this shader on the built-in sphere: see README.md.
Shader "kerr-render/Black Hole Lens"
{
    Properties
    {
        [NoScaleOffset] _Sky ("Sky (the skybox's cubemap)", Cube) = "" {}
        _HoleSize ("Hole size (horizon radius over sphere radius)", Range(0.001, 0.3)) = 0.05
        _Exposure ("Exposure (as the skybox's)", Range(0, 8)) = 1
        _Rotation ("Rotation (as the skybox's)", Range(0, 360)) = 0
    }
    SubShader
    {
        Tags { "Queue" = "Transparent-100" "RenderType" = "Transparent" "DisableBatching" = "True" }
        // The far side is drawn, so that the camera can be inside the sphere.
        Cull Front
        ZWrite Off

        Pass
        {
CGPROGRAM
#pragma vertex vert
#pragma fragment frag
#pragma target 3.0
            #pragma multi_compile_instancing
#include "UnityCG.cginc"

samplerCUBE _Sky;
half4 _Sky_HDR;
float _HoleSize;
float _Exposure;
            float _Rotation;

{{LENS}}
struct Attributes
            {
                float4 vertex : POSITION;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct Varyings
{
    float4 position : SV_POSITION;
    float3 world : TEXCOORD0;
    float4 sphere : TEXCOORD1;
                UNITY_VERTEX_OUTPUT_STEREO
};

Varyings vert(Attributes input)
{
    Varyings output;
                UNITY_SETUP_INSTANCE_ID(input);
                UNITY_INITIALIZE_OUTPUT(Varyings, output);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(output);
    output.position = UnityObjectToClipPos(input.vertex.xyz);
    output.world = mul(unity_ObjectToWorld, float4(input.vertex.xyz, 1.0)).xyz;
    output.sphere.xyz = mul(unity_ObjectToWorld, float4(0.0, 0.0, 0.0, 1.0)).xyz;
    // The built-in sphere's radius is 0.5. The lens ends just inside its flat faces.
    output.sphere.w = length(mul(unity_ObjectToWorld, float4(0.49, 0.0, 0.0, 0.0)).xyz);
    return output;
}

float4 frag(Varyings input) : SV_Target
{
    // In stereo, this makes the camera's position that of the eye.
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(input);
                float3 eye = _WorldSpaceCameraPos - input.sphere.xyz;
    float3 view = normalize(input.world - _WorldSpaceCameraPos);
    float4 bent = black_hole_lens(eye, view, input.sphere.w, _HoleSize * input.sphere.w);
    // The skybox turns its own vertices from +x toward +z, so a direction is turned back.
                float s = sin(radians(_Rotation)), c = cos(radians(_Rotation));
                float3 onSky = float3(c * bent.x + s * bent.z, bent.y, c * bent.z - s * bent.x);
                float3 sky = DecodeHDR(texCUBE(_Sky, onSky), _Sky_HDR);
    return float4(sky * _Exposure * bent.w, 1.0);
}
ENDCG
        }
    }
}
